"""The WSGI application that the web server runs."""

import gc
import os

from django.core.wsgi import get_wsgi_application
from django.utils.module_loading import autodiscover_modules

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "callqa.settings")

# A report makes many short-lived objects, which by default set off collections of the whole heap.
gc.set_threshold(50_000)

application = get_wsgi_application()
# Now, or the first change that asks for a job would import them all inside its transaction.
autodiscover_modules("tasks")
