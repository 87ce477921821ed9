from django import template

from evalhub.accounts.models import Project
from evalhub.core.console import Request
from evalhub.jobs.models import Job

register = template.Library()


@register.filter
def may_change(request: Request, job: Job) -> bool:
    """One query for a page, however many jobs it lists."""
    if not hasattr(request, "projects_with_editable_jobs"):
        projects = Project.objects.allowed(request.user, Job.editor_role)
        request.projects_with_editable_jobs = set(projects.values_list("pk", flat=True))
    return job.project_id in request.projects_with_editable_jobs
