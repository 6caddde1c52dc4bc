#!/usr/bin/env python3
from journey.cli import main

if __name__ == "__main__":
    main()
