from chat.editor.tools.deleting import delete
from chat.editor.tools.drawing import generate_image
from chat.editor.tools.images import save_image
from chat.editor.tools.interviews import find_interviews, read_interview
from chat.editor.tools.menu import set_menu
from chat.editor.tools.pages import save_page
from chat.editor.tools.posts import save_post
from chat.editor.tools.reading import read, search_site
from chat.editor.tools.sending import http_post

TOOLS = [
    search_site,
    read,
    save_page,
    save_post,
    save_image,
    generate_image,
    set_menu,
    delete,
    find_interviews,
    read_interview,
    http_post,
]
# These write nothing to the site, so they are not tried first or asked about.
READ_ONLY = [search_site, read, find_interviews, read_interview]
