from io import BytesIO
from typing import TYPE_CHECKING

from django import forms
from django.utils.translation import gettext_lazy as _

from chat.editor.models import Image

if TYPE_CHECKING:
    ModelForm = forms.ModelForm[Image]
else:
    ModelForm = forms.ModelForm

LONGEST_SIDE = 2000
_ADVICE = _("A PNG, JPEG or WebP image of up to 10 MB and 50 megapixels.")


class NewImageForm(ModelForm):
    file = forms.ImageField(label=_("File"), help_text=_ADVICE)

    class Meta:
        model = Image
        fields = ["file", "title", "alt"]

    def clean_file(self) -> None:
        """Checks the image and re-encodes it without metadata.

        A photo then does not tell the public where it was taken.
        """
        from PIL import Image as Pillow  # Most processes never see an image.
        from PIL import ImageOps

        upload = self.cleaned_data["file"]
        kind, pixels = upload.image.format.replace("MPO", "JPEG"), upload.image.width * upload.image.height
        if kind not in ("PNG", "JPEG", "WEBP") or upload.size > 10 * 1024 * 1024 or pixels > 50_000_000:
            raise forms.ValidationError(_ADVICE)
        try:
            with Pillow.open(upload) as opened:
                picture = ImageOps.exif_transpose(opened)
            picture = picture.convert("RGBA" if picture.has_transparency_data else "RGB")
            picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
            picture.info = {}
            picture.save(drawn := BytesIO(), kind, quality=85)
        except (OSError, ValueError, SyntaxError):
            raise forms.ValidationError(_("This image is damaged or incomplete.")) from None
        self.instance.data, self.instance.media_type = drawn.getvalue(), f"image/{kind.lower()}"
