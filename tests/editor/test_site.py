from io import BytesIO

from PIL import Image as Pillow

from chat.editor.models import Image, Page
from tests.editor.seen import public_site
from tests.engine.files.samples import image, upload


def test_a_visitor_sees_only_what_is_published(site):
    seen = public_site()
    paths = {"/site/", "/site/posts/", "/site/pricing/", "/site/posts/open/", site.shown.get_absolute_url()}
    assert set(seen) == paths
    for word in [b"Delivery", b"delivery", b"Easter", b"Rye"]:
        assert word not in b"".join(seen.values())
    assert b"To Pricing" in seen["/site/"]
    assert b"To news" in seen["/site/"]


def test_archiving_takes_away_an_image_and_a_menu_item(site):
    for entry in [site.public, site.news]:
        entry.state = "archived"
        entry.save()
    seen = public_site()
    assert set(seen) == {"/site/", "/site/posts/"}
    assert b"To " not in seen["/site/"]


def test_the_page_called_home_is_the_front_page_once_it_is_published(site, client):
    Page.objects.filter(pk=site.draft.pk).update(slug="home")
    assert "old town" not in client.get("/site/").text
    Page.objects.filter(pk=site.draft.pk).update(state="published")
    assert "old town" in client.get("/site/").text


def test_published_markdown_has_links_but_no_markup_of_its_own(site, client):
    site.news.body = "**Hot** [buns](/site/pricing/) <script>alert(1)</script> [run](javascript:alert(1))"
    site.news.save()
    html = client.get("/site/posts/open/").text
    assert '<strong>Hot</strong> <a href="/site/pricing/">buns</a>' in html
    assert "<script" not in html
    assert "javascript:" not in html


def test_the_admin_stores_an_image_without_its_metadata(admin_client):
    exif = Pillow.Exif()
    exif[0x010F] = "Camera maker"
    photo = image("JPEG", (3000, 30), exif=exif)
    assert b"Camera maker" in photo
    admin_client.post(
        "/admin/editor/image/add/", {"file": upload("a.jpg", photo), "title": "A", "alt": "Red"}
    )
    stored = Image.objects.get()
    assert b"Camera maker" not in bytes(stored.data)
    assert (stored.media_type, Pillow.open(BytesIO(stored.data)).size) == ("image/jpeg", (2000, 20))
    assert stored.get_absolute_url() in admin_client.get(f"/admin/editor/image/{stored.pk}/change/").text


def test_the_admin_refuses_a_file_that_is_no_image(admin_client):
    fields = {"file": upload("a.png", b"<svg/>"), "title": "A", "alt": "Red"}
    assert "Upload a valid image" in admin_client.post("/admin/editor/image/add/", fields).text
    assert not Image.objects.exists()
