"""`python -m her`, the same as `her`."""

from her.cli import main

if __name__ == "__main__":
    main()
