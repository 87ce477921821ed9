from django import template

from evalhub.accounts.models import Project
from evalhub.core.console import Request
from evalhub.jobs.models import Job

register = template.Library()


@register.filter
def may_change(request: Request, job: Job) -> bool:
    """One query for a page, however many jobs it lists."""
    remembered = vars(request)
    if "projects_with_editable_jobs" not in remembered:
        projects = Project.objects.allowed(request.user, Job.editor_role)
        remembered["projects_with_editable_jobs"] = set(projects.values_list("pk", flat=True))
    return job.project_id in remembered["projects_with_editable_jobs"]
