from django import template

from callqa.fields.scopes import scope_in_words

register = template.Library()
register.filter(scope_in_words)
