import sys

from .command import main

try:
    main()
except (OSError, ValueError) as problem:
    sys.exit(f"bench: {problem}")
