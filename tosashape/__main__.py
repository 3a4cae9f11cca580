from tosashape.cli import run

run()
