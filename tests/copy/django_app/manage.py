"""Usage: manage.py DATABASE STEP...

DATABASE is what typehop takes. The migrations are kept in the package `migrations` of the working folder.
"""

import sys
from pathlib import Path
from urllib.parse import urlsplit

import django
import pymysql
from django.conf import settings
from django.core.management import call_command


def database(location: str) -> dict[str, object]:
    url = urlsplit(location)
    if not url.scheme:
        options = {"init_command": "PRAGMA synchronous = OFF"}
        return {"ENGINE": "django.db.backends.sqlite3", "NAME": location, "OPTIONS": options}
    backend = "postgresql" if url.scheme == "postgresql" else "mysql"
    login = {"USER": url.username, "PASSWORD": url.password or "", "HOST": url.hostname, "PORT": url.port}
    return {"ENGINE": f"django.db.backends.{backend}", "NAME": url.path[1:], **login}


def main(location: str, *steps: str) -> None:
    sys.path.append(str(Path.cwd()))
    pymysql.install_as_MySQLdb()
    settings.configure(
        DATABASES={"default": database(location)},
        INSTALLED_APPS=["django.contrib.contenttypes", "django.contrib.auth", "django.contrib.sessions", "rentals"],
        MIGRATION_MODULES={"rentals": "migrations"},
        DEFAULT_AUTO_FIELD="django.db.models.BigAutoField",
        PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"],
        SECRET_KEY="test",
        TIME_ZONE="UTC",
    )
    django.setup()
    from rentals import work

    for step in steps:
        if step in ("makemigrations", "migrate"):
            call_command(step, verbosity=0)
        else:
            print(*getattr(work, step)() or [], sep="\n")


main(*sys.argv[1:])
