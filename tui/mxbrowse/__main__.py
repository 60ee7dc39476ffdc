from mxbrowse.cli.command import main

raise SystemExit(main())
