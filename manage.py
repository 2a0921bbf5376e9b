#!/usr/bin/env python
from stackviz.cli.main import main

if __name__ == "__main__":
    main()
