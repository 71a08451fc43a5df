from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True
    operations = (
        migrations.CreateModel(
            "Folder",
            [
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                ("name", models.CharField(max_length=50, unique=True)),
            ],
        ),
        migrations.CreateModel(
            "Note",
            [
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                ("folder", models.ForeignKey("notes.Folder", models.CASCADE)),
                ("text", models.TextField()),
                ("embedding", models.BinaryField(null=True)),
            ],
        ),
        migrations.RunSQL(
            "CREATE VIRTUAL TABLE notes_near USING vecsim(content=notes_note, embedding float[3])",
            reverse_sql="DROP TABLE notes_near",
        ),
    )
