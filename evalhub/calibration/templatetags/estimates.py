from django import template

from evalhub.calibration import services

register = template.Library()
register.simple_tag(services.estimates, name="estimates_for")
