"""`python -m lemmacheck` is the `lemmacheck` command."""

from lemmacheck.cli import main

if __name__ == "__main__":
    main()
