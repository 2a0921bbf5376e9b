from stackviz.cli.main import main

main()
