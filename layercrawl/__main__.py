from layercrawl.cli.main import main

main()
