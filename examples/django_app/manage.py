"""A notebook on Django. The database is notes.db in the current folder."""

import django
from django.conf import settings
from django.core.management import execute_from_command_line


def set_up() -> None:
    settings.configure(
        INSTALLED_APPS=["notes"],
        DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "notes.db"}},
    )
    django.setup()


if __name__ == "__main__":
    set_up()
    execute_from_command_line()
