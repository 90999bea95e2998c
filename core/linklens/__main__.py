from linklens.cli import main

main()
