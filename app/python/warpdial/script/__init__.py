"""Runs inside a script under `warpdial exec`, and sends its Triton kernels to the simulated GPU.

`startup` is the way in. Tensors stay in the host's memory: `memory` copies them to the simulated GPU around each
launch, and `torch_tensors` makes PyTorch believe that they were there all along.
"""
