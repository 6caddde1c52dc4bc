from typing import Any

from django.core.exceptions import ValidationError
from django.db import connection, models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

HOME = "home"  # The slug of the page that /site/ shows.


def lock_site() -> None:
    """Takes the lock for writing to the site, and holds it until the transaction ends.

    There is one lock for the whole site, because whether a change is public depends on other rows than those
    it writes.
    """
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock(hashtextextended('chat.editor', 0))")


class State(models.TextChoices):
    DRAFT = "draft", _("Draft")
    PUBLISHED = "published", _("Published")
    ARCHIVED = "archived", _("Archived")


class Image(models.Model):
    """An image in the site's library.

    Its bytes never change. It is public for as long as something published shows it.
    """

    title = models.CharField(_("title"), max_length=100)
    alt = models.CharField(
        _("alt text"), max_length=300, help_text=_("What it shows, for those who cannot see it.")
    )
    media_type = models.CharField(max_length=16, editable=False)
    data = models.BinaryField()
    updated_at = models.DateTimeField(_("updated"), auto_now=True)

    class Meta:
        verbose_name = _("image")
        verbose_name_plural = _("images")

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("editor:image", args=[self.pk])

    @property
    def shown_on(self) -> list["Page | Post"]:
        pages = Page.objects.filter(sections__image=self).distinct()
        return [*pages.order_by("pk"), *self.posts.order_by("pk")]

    @property
    def is_public(self) -> bool:
        return any(entry.is_public for entry in self.shown_on)


class Entry(models.Model):
    title = models.CharField(_("title"), max_length=200)
    slug = models.SlugField(_("address"), max_length=80, unique=True)
    summary = models.CharField(_("summary"), max_length=300, blank=True)
    state = models.CharField(_("state"), max_length=9, choices=State, default=State.DRAFT)
    updated_at = models.DateTimeField(_("updated"), auto_now=True)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.title

    @property
    def is_public(self) -> bool:
        return self.state == State.PUBLISHED


class Page(Entry):
    class Meta:
        verbose_name = _("page")
        verbose_name_plural = _("pages")
        permissions = [("send_http_post", "Can send an HTTP POST from the site editor")]

    def get_absolute_url(self) -> str:
        return reverse("editor:home") if self.is_home else reverse("editor:page", args=[self.slug])

    @property
    def is_home(self) -> bool:
        return self.slug == HOME and self.is_public

    def clean(self) -> None:
        if self.slug == "posts":
            raise ValidationError({"slug": _("The list of posts has that address.")})


class Section(models.Model):
    page = models.ForeignKey(Page, models.CASCADE, related_name="sections")
    position = models.PositiveSmallIntegerField(_("position"), default=1)
    heading = models.CharField(_("heading"), max_length=200, blank=True)
    body = models.TextField(_("text"), max_length=20_000, blank=True, help_text=_("In Markdown."))
    image = models.ForeignKey(
        Image, models.SET_NULL, null=True, blank=True, related_name="sections", verbose_name=_("image")
    )

    class Meta:
        ordering = ["position", "pk"]
        verbose_name = _("section")
        verbose_name_plural = _("sections")

    def __str__(self) -> str:
        return self.heading or _("Section %(number)d") % {"number": self.position}


class Post(Entry):
    body = models.TextField(_("text"), max_length=50_000, blank=True, help_text=_("In Markdown."))
    image = models.ForeignKey(
        Image, models.SET_NULL, null=True, blank=True, related_name="posts", verbose_name=_("image")
    )
    published_at = models.DateTimeField(
        _("date"), null=True, blank=True, help_text=_("Filled in when it is first published.")
    )

    class Meta:
        verbose_name = _("post")
        verbose_name_plural = _("posts")

    def save(self, *arguments: Any, **options: Any) -> None:
        if self.is_public and not self.published_at:
            self.published_at = timezone.now()
        super().save(*arguments, **options)

    def get_absolute_url(self) -> str:
        return reverse("editor:post", args=[self.slug])


class MenuItem(models.Model):
    position = models.PositiveSmallIntegerField(_("position"), default=1)
    label = models.CharField(_("label"), max_length=40)
    page = models.ForeignKey(
        Page,
        models.CASCADE,
        null=True,
        blank=True,
        related_name="menu_items",
        verbose_name=_("page"),
        help_text=_("Empty leads to the list of posts. An item is hidden until its page is published."),
    )

    class Meta:
        ordering = ["position", "pk"]
        verbose_name = _("menu item")
        verbose_name_plural = _("menu")

    def __str__(self) -> str:
        return self.label

    @staticmethod
    def shown() -> list["MenuItem"]:
        return [item for item in MenuItem.objects.select_related("page") if item.is_public]

    @property
    def url(self) -> str:
        return self.page.get_absolute_url() if self.page else reverse("editor:posts")

    @property
    def is_public(self) -> bool:
        return self.page.is_public if self.page else Post.objects.filter(state=State.PUBLISHED).exists()


class Embedding(models.Model):
    """The vector of one passage of the site. Its key is a hash of the text, so it cannot go stale."""

    digest = models.CharField(primary_key=True, max_length=64)  # Of the model's id and the passage.
    vector = models.BinaryField()

    def __str__(self) -> str:
        return self.digest[:12]
