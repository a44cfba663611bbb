"""A script that is written for a GPU. It checks its results itself, and only its last launch has a fault."""

import copy
import io
import math
import threading

import torch
import triton
import triton.language as tl

DEVICE = triton.runtime.driver.active.get_active_torch_device()


@triton.jit
def accumulate(source, target, n, step):
    i = tl.program_id(0) * 64 + tl.arange(0, 64)
    tl.atomic_add(target + i, tl.load(source + i * step, mask=i < n), mask=i < n)


@triton.jit
def double(source, target):
    i = tl.arange(0, 64)
    tl.store(target + i, 2 * tl.load(source + i))


@triton.jit
def gather(table, target):
    source = tl.load(table + tl.program_id(0)).to(tl.pointer_type(tl.float32))
    tl.store(target + tl.program_id(0), tl.load(source))


@triton.jit
def centre(values, count):
    x = tl.load(values + tl.arange(0, 64))
    mean = tl.sum(x) / 64
    tl.store(values + tl.arange(0, 64), x - mean)
    tl.store(count, tl.load(count) + 1)


def doubled(x):
    assert x.is_cuda and x.device == DEVICE
    y = torch.empty(64, device="cuda")
    double[(1,)](x.contiguous(), y)
    return y


class Double(torch.autograd.Function):
    @staticmethod
    def forward(_context, x):
        return doubled(x)

    @staticmethod
    def backward(_context, gradient):
        return doubled(gradient)


# Devices.
host = torch.arange(64.0)
x = host.cuda()
for moved in (host.to("cuda"), host.to(device=0), host.to(x), host.type_as(x), torch.as_tensor(host, device=DEVICE)):
    assert moved.device == x.device == torch.device("cuda:0") and moved.zero_()[1:].is_cuda and host[1] == 1
assert x.to("cuda") is x and x.half().is_cuda and (x + 1).is_cuda and x.sort().values.is_cuda
assert not (host.is_cuda or x.cpu().is_cuda or torch.zeros_like(x, device="cpu").is_cuda or host.copy_(x).is_cuda)
assert x.cpu().zero_().numpy().sum() == 0 and x[1] == 1
assert f"{x[:2]}" == str(x[:2]) == "tensor([0., 1.], device='cuda:0')" and x.type() == "torch.cuda.FloatTensor"
assert copy.deepcopy(x).is_cuda and torch.ones(1, pin_memory=True).pin_memory().cuda(non_blocking=True).is_cuda
with torch.device("cuda"):
    assert torch.ones(2).is_cuda and not torch.ones(2, device="cpu").is_cuda
saved = io.BytesIO()
torch.save([x, host], saved)
assert [each.is_cuda for each in torch.load(io.BytesIO(saved.getvalue()))] == [True, False]

# Queries and seeds.
assert torch.cuda.is_available() and torch.cuda.device_count() == 1 and torch.cuda.current_device() == 0
assert torch.cuda.get_device_capability() == (9, 0) and "H100" in torch.cuda.get_device_name(0)
assert torch.cuda.get_device_properties(DEVICE).multi_processor_count == 132
draws = []
for _ in range(2):
    torch.cuda.manual_seed(3)
    draws.append(torch.rand(4, device="cuda"))
    draws.append(torch.rand(4, device="cuda", generator=torch.Generator(device="cuda").manual_seed(4)))
assert draws[0].equal(draws[2]) and draws[1].equal(draws[3])

# Launches, with their events.
start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
with torch.cuda.device(x.device), torch.cuda.stream(torch.cuda.Stream()):
    start.record()
    y = doubled(x)
    end.record()
torch.cuda.synchronize()
assert y.equal(2 * x) and 0 < start.elapsed_time(end) < 0.1
large, products = torch.ones(1024, 1024, device="cuda"), []
assert math.isnan(triton.testing.do_bench(lambda: products.extend([large @ large, x @ x])))
assert products[0].is_cuda and products[0].shape == large.shape and products[1] == x @ x
double[(1,)](host, host)
assert host.equal(y.cpu())

matrix = torch.arange(64.0, device="cuda").view(8, 8)
accumulate[(1,)](matrix[:, 1], torch.empty(8, device="cuda").zero_(), 8, 8)
rows = torch.zeros(2, 8, device="cuda")
accumulate[(1,)](matrix[:, 1], rows[1], 8, matrix.stride(0))
assert rows[1].equal(matrix[:, 1]) and not rows[0].any()

table = torch.tensor([x[5:].data_ptr(), matrix[2].data_ptr()], device="cuda")
x[5] = -1
found = torch.empty(2, device="cuda")
gather[(2,)](table, found)
assert found.tolist() == [-1, 16]

# Modules, gradients, operators and threads.
layer = torch.nn.Linear(4, 64).to("cuda")
Double.apply(layer(torch.ones(4, device="cuda"))).sum().backward()
assert layer.bias.grad.is_cuda and (layer.bias.grad == 2).all()
halves, bias = torch.ones(4000, 8, device="cuda").half(), torch.zeros(8, device="cuda").half().requires_grad_()
torch.nn.functional.layer_norm(halves, [8], halves[0], bias).backward(halves)
assert bias.grad.dtype == torch.float16 and (bias.grad == 4000).all()
torch.optim.Adam(layer.parameters()).step()
with torch.autocast("cuda"):
    assert layer(torch.ones(4, device="cuda")).dtype == torch.float16
operator = torch.library.custom_op(
    "test::doubled", doubled, mutates_args=(), device_types="cuda", schema="(Tensor x) -> Tensor"
)
assert torch.compile(operator)(x).equal(2 * x)
results = []
thread = threading.Thread(target=lambda: results.append(doubled(torch.ones(64, device="cuda"))))
thread.start()
thread.join()
assert results[0].sum() == 128

# A kernel that is compiled first, and launched later.
count = torch.zeros(1, device="cuda")
centre.warmup(x, count, grid=(1,))[(1, 1, 1)](results[0], count)
assert not results[0].any() and count == 1
print("passed")

accumulate[(1,)](matrix[:, 1], torch.empty(8, device="cuda"), 8, 8)
