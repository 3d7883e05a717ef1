from bushu.cli import main

main()
