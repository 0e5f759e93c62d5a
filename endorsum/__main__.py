from endorsum.cli import main

raise SystemExit(main())
