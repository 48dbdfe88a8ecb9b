"""`python -m softclust`."""

from softclust.commands.main import main

main()
