# mypy: allow-subclassing-any
import uuid

from django.conf import settings
from django.db import models


class Label(models.Model):
    slug = models.SlugField(unique=True)


class Tool(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    name = models.CharField(max_length=80, db_index=True)
    rate = models.DecimalField(max_digits=10, decimal_places=2)
    weight = models.FloatField(null=True)
    stock = models.PositiveIntegerField(default=1)
    shelf = models.PositiveSmallIntegerField(default=0)
    uses = models.PositiveBigIntegerField(default=0)
    details = models.JSONField(null=True)
    available = models.BooleanField(default=True)
    tested = models.BooleanField(null=True)
    bought = models.DateField(null=True)
    picture = models.BinaryField(null=True)
    part_of = models.ForeignKey("self", models.SET_NULL, null=True, related_name="parts")
    labels = models.ManyToManyField(Label)


class Member(models.Model):
    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE)
    token = models.UUIDField(unique=True, null=True)
    calls_after = models.TimeField(null=True)
    about = models.TextField(blank=True)


class Rental(models.Model):
    member = models.ForeignKey(Member, models.CASCADE)
    tool = models.ForeignKey(Tool, models.PROTECT)
    start = models.DateTimeField()
    length = models.DurationField(null=True)
    booked_from = models.GenericIPAddressField(null=True)

    class Meta:
        constraints = (models.UniqueConstraint(fields=["tool", "start"], name="one_rental_at_a_time"),)
