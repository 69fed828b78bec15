import pytest
from support import User

from eigenweb.web import Classroom


class School:
    """A running classroom, with its teacher and one open class."""

    def __init__(self, app):
        self.app, self.teacher = app, User(app)
        self.teacher.get("/teacher/sign-in", key="secret")
        self.group = self.open_class("Tuesday")
        self.url = f"/classes/{self.group['id']}"
        self.photos = f"/collections/{self.group['collection']}"

    def open_class(self, name, **form):
        return self.teacher.post("/classes", name=name, **form)

    def student(self, nickname, group=None):
        student = User(self.app)
        student.post("/join", code=(group or self.group)["code"], nickname=nickname)
        return student

    def url_of(self, nickname):
        ids = {each["nickname"]: each["id"] for each in self.teacher.get(self.url)["students"]}
        return f"{self.url}/students/{ids[nickname]}"


@pytest.fixture
def classroom():
    return Classroom("secret", ["http://lab.test"])


@pytest.fixture
def school(start, classroom):
    return School(start(classroom))
