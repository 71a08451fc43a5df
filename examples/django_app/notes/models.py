"""Notes are an ordinary model, and `notes_near` is an index on it."""

from collections.abc import Sequence

from django.db import models

from sqlite_vecsim import vector


class Folder(models.Model):
    id = models.BigAutoField(primary_key=True)
    name = models.CharField(max_length=50, unique=True)

    def nearest(self, query: Sequence[float], count: int = 3) -> list["Note"]:
        """The index shows every column, so its rows are Notes. Each gains a `distance`."""
        sql = """SELECT *, distance FROM notes_near
                 WHERE embedding MATCH %s AND folder_id = %s ORDER BY distance LIMIT %s"""
        return list(Note.objects.raw(sql, [vector(query), self.pk, count]))


class Note(models.Model):
    id = models.BigAutoField(primary_key=True)
    folder = models.ForeignKey(Folder, models.CASCADE)
    text = models.TextField()
    embedding = models.BinaryField(null=True)
    pinned = models.BooleanField(default=False)
