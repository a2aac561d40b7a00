"""Defaults for `gunicorn app:server` when it is started in this folder."""

preload_app = True
workers = 2
threads = 4
control_socket_disable = True


def when_ready(arbiter):
    from workflows.schedule.supervisor import start_beside_server

    start_beside_server()
