from functools import cached_property
from typing import ClassVar, Self, TypeVar

from django.contrib.auth.models import AbstractUser
from django.core.exceptions import PermissionDenied, ValidationError
from django.core.validators import RegexValidator
from django.db import models
from knox.models import AbstractAuthToken

from evalhub.formats.limits import NAME_CHARACTERS

M = TypeVar("M", bound=models.Model)


class Role(models.TextChoices):
    """Each role may do all that the later ones may."""

    OWNER = "owner"
    MANAGER = "manager"
    VIEWER = "viewer"
    JUDGE = "judge"

    def and_above(self) -> list[str]:
        return Role.values[: Role.values.index(self) + 1]


class User(AbstractUser):  # type: ignore[django-manager-missing]  # knox has no types
    username = models.CharField(
        max_length=150,
        unique=True,
        help_text="Letters, digits, and the signs that an e-mail address can have.",
        validators=[
            RegexValidator(
                r"^[\w.@+!#$%&'*/=?^`{|}~-]+\Z",
                "It has a space or another sign that a username cannot have.",
            )
        ],
        error_messages={"unique": "A user with that username exists already."},
    )
    reset_sent = models.DateTimeField(null=True, editable=False)

    def has_role(self, role: str) -> bool:
        """In any project. An administrator has every role everywhere."""
        return self.is_superuser or not self._roles.isdisjoint(Role(role).and_above())

    @cached_property
    def _roles(self) -> set[str]:
        return set(self.memberships.values_list("role", flat=True))


def user_called(typed: str) -> User | None:
    """By username or e-mail address, in any case, if that fits only one."""
    typed = typed.strip().replace("’", "'")  # as phones type an apostrophe
    for lookup in ("username", "username__iexact", "email__iexact"):
        if typed and len(found := User.objects.filter(**{lookup: typed})[:2]) == 1:
            return found[0]
    return None


class ProjectQuerySet(models.QuerySet[M]):
    def allowed(self, user: User, role: Role | None = None) -> Self:
        """The rows of projects where the user has at least that role. All access passes here."""
        if user.is_superuser:
            return self.all()
        role = role or self.model.viewer_role  # type: ignore[attr-defined]
        projects = user.memberships.filter(role__in=role.and_above()).values("project")
        return self.filter(**{f"{self.model.project_path}__in": projects})  # type: ignore[attr-defined]


class InProject(models.Model):
    project_path: ClassVar[str] = "project"
    """The lookup from this model to its project."""
    viewer_role: ClassVar[Role] = Role.VIEWER
    editor_role: ClassVar[Role] = Role.MANAGER

    objects = ProjectQuerySet.as_manager()

    class Meta:
        abstract = True

    def editable_by(self, user: User) -> bool:
        return type(self).objects.allowed(user, self.editor_role).filter(pk=self.pk).exists()

    def require_role(self, user: User, role: Role) -> None:
        if not type(self).objects.allowed(user, role).filter(pk=self.pk).exists():
            raise PermissionDenied(f"This needs the role {role} in the project.")


def validate_name(name: str) -> None:
    if name != name.strip() or any(character < " " for character in name):
        raise ValidationError("A name cannot have control characters, or spaces at its ends.")


def name_field(*, unique: bool = False) -> "models.CharField[str, str]":
    return models.CharField(max_length=NAME_CHARACTERS, unique=unique, validators=[validate_name])


class Project(InProject):
    project_path = "pk"
    editor_role = Role.OWNER

    name = name_field(unique=True)
    description = models.TextField(blank=True)
    deletions = models.PositiveIntegerField(
        default=0, editable=False, help_text="Tells a job that rows went while it ran."
    )

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class Membership(InProject):
    editor_role = Role.OWNER

    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(
        max_length=10,
        choices=Role,
        default=Role.VIEWER,
        help_text="Owners manage members, managers change data, viewers read it, "
        "and judges see none of it here.",
    )

    class Meta:
        verbose_name = "member"
        ordering = ["project", "user__username"]
        constraints = [
            models.UniqueConstraint(fields=["project", "user"], name="one_role_a_project")
        ]

    def __str__(self) -> str:
        return f"{self.user} in {self.project}"


class Change(InProject):
    viewer_role = Role.MANAGER

    project = models.ForeignKey(
        Project,
        models.SET_NULL,
        null=True,
        related_name="+",
        help_text="With none, only administrators see it.",
    )
    time = models.DateTimeField(auto_now_add=True)
    actor = models.TextField("who")
    via = models.CharField("by", max_length=10)
    text = models.TextField("what")

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.text


class Token(AbstractAuthToken):
    """Only a hash of the key is stored. Deleting the row revokes the key."""

    id = models.BigAutoField(primary_key=True)  # so that addresses do not show the hash
    digest = models.CharField(max_length=128, unique=True)
    name = name_field()
    read_only = models.BooleanField(default=False)

    class Meta:
        verbose_name = "API token"
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name
