from evalhub.cli.main import run

run()
