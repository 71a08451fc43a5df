"""Loads vecsim into each connection, and keeps the index quick across migrations."""

from typing import Any

from django.apps import AppConfig
from django.db import connections
from django.db.backends.signals import connection_created
from django.db.models.signals import post_migrate

import sqlite_vecsim


def load_vecsim(connection: Any, **_: object) -> None:
    sqlite_vecsim.load(connection.connection)


def optimize_index(using: str, **_: object) -> None:
    """Django alters a table by copying it without its triggers, which `optimize` restores."""
    if "notes_near" in connections[using].introspection.table_names():
        with connections[using].cursor() as cursor:
            cursor.execute("INSERT INTO notes_near(notes_near) VALUES ('optimize')")


class NotesConfig(AppConfig):
    name = "notes"

    def ready(self) -> None:
        connection_created.connect(load_vecsim)
        post_migrate.connect(optimize_index, sender=self)
