from django.db import models


class FirstAdminLink(models.Model):
    """The one-time link that `journey serve` prints until the site has an admin."""

    secret_hash = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"First admin link, until {self.expires_at:%Y-%m-%d %H:%M}"
