"""`python -m warpdial` is the `warpdial` command."""

from warpdial.running import main

main()
