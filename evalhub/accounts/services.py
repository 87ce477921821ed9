from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import transaction
from django.urls import reverse
from sesame.utils import get_query_string

from evalhub.accounts.models import Membership, Project, Role, Token, User, user_called
from evalhub.core.changes import record
from evalhub.core.deleting import Deletion, Rows
from evalhub.core.validation import check_fields
from scoring import InputError

FIRST_ADMINISTRATOR = "admin"


def ensure_project(name: str) -> Project:
    check_fields(Project, name=name)
    return Project.objects.get_or_create(name=name)[0]


@transaction.atomic
def create_project(owner: User | None, name: str, description: str = "") -> Project:
    project = Project.objects.create(name=name, description=description)
    record("Added", project)
    if owner:
        set_role(project, owner, Role.OWNER)
    return project


def find_user(username: str) -> User:
    if user := user_called(username):
        return user
    raise InputError(f"There is no user {username!r}. An administrator can add one.")


def create_user(username: str, email: str = "", password: str | None = None, **flags: bool) -> User:
    """Without a password, the user signs in by a link and then sets one."""
    check_fields(User, username=username, email=email)
    if User.objects.filter(username__iexact=username).exists():
        raise InputError(f"The user {username!r} exists already.")
    if password is not None:
        try:
            validate_password(password, User(username=username, email=email))
        except ValidationError as error:
            raise InputError(" ".join(error.messages)) from error
    user = User.objects.create_user(username, email, password, **flags)
    record("Added", user, "an administrator" if user.is_superuser else "")
    return user


@contextmanager
def keeping_an_administrator() -> Iterator[None]:
    """Undoes a change to users that leaves nobody to manage them."""
    administrators = User.objects.filter(is_superuser=True, is_active=True).order_by("pk")
    with transaction.atomic():
        before = list(administrators.select_for_update(no_key=True))
        yield
        if before and not administrators.exists():
            raise InputError(f"{before[0]} is the only administrator. Make someone else one first.")


def administrator_without_password() -> User | None:
    """Whom to give a sign-in link at start-up: nobody, once an administrator has a password."""
    administrators = list(User.objects.filter(is_superuser=True, is_active=True).order_by("pk"))
    if any(user.has_usable_password() for user in administrators):
        return None
    if administrators or User.objects.filter(username__iexact=FIRST_ADMINISTRATOR).exists():
        return next(iter(administrators), None)
    return create_user(FIRST_ADMINISTRATOR, is_superuser=True)


def sign_in_path(user: User) -> str:
    """A link that signs the user in once, within the hour."""
    return f"{reverse('sign-in-link')}{get_query_string(user)}"


@transaction.atomic
def set_role(project: Project, user: User, role: str) -> Membership:
    if role != Role.OWNER and (refusal := _only_owner(project, user)):
        raise InputError(refusal)
    membership, _ = project.memberships.update_or_create(user=user, defaults={"role": role})
    record("Set the role of", membership, role)
    return membership


class MemberRemoval(Deletion):
    def refusal(self, going: Rows) -> str | None:
        return _only_owner(self.row.project, self.row.user)


@transaction.atomic
def _only_owner(project: Project, user: User) -> str | None:
    owners = project.memberships.select_for_update().filter(role=Role.OWNER).order_by("pk")
    if [owner.user_id for owner in owners] == [user.pk]:
        return f"{user} is the only owner of {project}. Make someone else an owner first."
    return None


def create_token(user: User, name: str, read_only: bool = False) -> tuple[Token, str]:
    """The token and its key, which cannot be read again."""
    check_fields(Token, name=name)
    token, key = Token.objects.create(user=user, name=name, read_only=read_only)
    record("Added", token, f"for {user}")
    return token, key
