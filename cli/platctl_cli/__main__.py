from platctl_cli.main import run

run()
