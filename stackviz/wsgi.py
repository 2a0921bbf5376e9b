import os

from django.core.wsgi import get_wsgi_application
from django.db import connection

from stackviz.server import database

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "stackviz.settings")
application = get_wsgi_application()
database.prepare()
connection.close()  # the server may fork
