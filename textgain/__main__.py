from textgain.cli import main

main()
