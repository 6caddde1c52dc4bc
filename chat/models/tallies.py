from django.db import models


class Tally(models.Model):
    """How often something has happened in a window of time, shared by all processes."""

    key = models.CharField(primary_key=True, max_length=64)
    count = models.PositiveIntegerField()
    expires_at = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return self.key
