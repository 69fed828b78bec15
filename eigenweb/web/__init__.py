"""The web app: the only Flask code."""

import mimetypes
from datetime import timedelta
from pathlib import Path

from flask import Flask

from eigenweb import settings
from eigenweb.classroom import classes
from eigenweb.web import (
    access,
    editor,
    galleries,
    guards,
    home,
    imports,
    marking,
    network,
    pages,
    responses,
    rosters,
    sign_in,
    teacher,
    template_helpers,
    worksheets,
)
from eigenweb.web.site import ASSETS, Classroom, Site, site_of
from eigenweb.web.uploads import SpoolingRequest

__all__ = ["Classroom", "create_app", "site_of"]


def create_app(data_dir: Path | None = None, classroom: Classroom | None = None) -> Flask:
    """Without a classroom, the data folder is opened by the first request."""
    # The Windows registry may call these plain text, which `nosniff` would then block.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")
    mimetypes.add_type("font/woff2", ".woff2")
    app = Flask(__name__, static_folder=ASSETS / "static", template_folder=ASSETS / "templates")
    app.request_class = SpoolingRequest
    app.config.update(
        MAX_CONTENT_LENGTH=settings.FORM_BYTES,
        SEND_FILE_MAX_AGE_DEFAULT=timedelta(days=365),  # `asset` puts a version in each URL
        SESSION_COOKIE_NAME="eigenweb",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_REFRESH_EACH_REQUEST=False,
        PERMANENT_SESSION_LIFETIME=timedelta(days=settings.LONGEST_TERM_DAYS),
    )
    app.extensions["eigenweb"] = site = Site(data_dir or settings.data_folder(), classroom)
    rooms = [home, galleries, imports, pages, worksheets, editor, network]
    if classroom:
        rooms += [sign_in, teacher, rosters, marking]
        app.secret_key = classes.cookie_key(site.lab)
        app.config["SESSION_COOKIE_SECURE"] = classroom.urls[0].startswith("https:")
    for room in rooms:
        app.register_blueprint(room.blueprint)
    app.before_request(guards.check_sender)
    app.before_request(access.check)
    app.after_request(guards.add_headers)
    app.register_error_handler(Exception, responses.explain)
    template_helpers.install(app)
    return app
