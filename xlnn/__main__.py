import sys

from xlnn.cli import main

sys.exit(main())
