"""`gunicorn app:server` serves `server`. `python app.py` serves it to this machine only."""

if __name__ == "__main__":
    from cli.main import main

    main(["serve"])
else:
    from components.application import server_for_process

    server = server_for_process()
