"""What the application does with its database."""

import json
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal
from uuid import UUID

from django.contrib.auth import authenticate
from django.contrib.auth.models import Group, Permission, User
from django.db import IntegrityError, transaction
from django.db.models import Count, F, Sum

from .models import Label, Member, Rental, Tool

DRILL = UUID("0d9c3a52-7e41-4b6f-9a10-5c2e8f7b1d34")
# As a number it would lose its zeros.
BIT = UUID("00000000-0000-4000-8000-000000000012")
TOKEN = UUID("f47ac10b-58cc-4372-a567-0e02b2c3d479")
NOON = datetime(2024, 3, 31, 12, 0, 0, 123456, tzinfo=timezone(timedelta(hours=2)))


def fill() -> None:
    clerks = Group.objects.create(name="clerks")
    clerks.permissions.add(Permission.objects.get(codename="change_tool"))
    ann = User.objects.create_user("ann", "ann@example.com", "her password", date_joined=NOON)
    ann.groups.add(clerks)
    bob = User.objects.create_user("bob", password="his password", is_active=False, date_joined=NOON)
    drill = Tool.objects.create(
        id=DRILL, name="Drill", rate=Decimal("19.90"), weight=0.1, uses=2**40, tested=True, bought=date(2020, 2, 29),
        details={"volts": 18, "modes": ["hammer", None], "maker": {"name": "Öl 🔧"}}, picture=b"\x00\xff",
    )
    bit = Tool.objects.create(id=BIT, name="Bit", rate=Decimal("0.10"), available=False, details=7, part_of=drill)
    Tool.objects.create(name="Crane", rate=Decimal("99999999.99"), tested=False)
    drill.labels.add(Label.objects.create(slug="power"), Label.objects.create(slug="wood"))
    first = Member.objects.create(user=ann, token=TOKEN, calls_after=time(17, 30, 0, 500), about="a\n'b'\\")
    second = Member.objects.create(user=bob, calls_after=time(0))
    for member, tool, days, length, address in [
        (first, drill, 0, timedelta(days=2, microseconds=1), "192.0.2.7"),
        (first, bit, 1, timedelta(minutes=-5), "2001:db8::1"),
        (second, drill, 200, timedelta(days=400), "::ffff:192.0.2.8"),
        (second, bit, -30000, None, None),
    ]:
        start = NOON + timedelta(days=days)
        Rental.objects.create(member=member, tool=tool, start=start, length=length, booked_from=address)


def every_row() -> Iterator[object]:
    for model in [User, Group, Permission, Label, Tool, Member, Rental]:
        yield from sorted(json.dumps(row, sort_keys=True, default=repr) for row in model.objects.values())


def queries() -> Iterator[object]:
    ann = authenticate(username="ann", password="her password")
    assert ann is not None and ann.has_perm("rentals.change_tool") and not ann.has_perm("rentals.add_tool")
    assert authenticate(username="bob", password="his password") is None
    assert Member.objects.get(token=TOKEN).user == ann
    assert Tool.objects.get(pk=DRILL).parts.get().pk == BIT
    for tools in [
        Tool.objects.filter(available=True),
        Tool.objects.filter(tested__isnull=True),
        Tool.objects.filter(rate=Decimal("19.9")),
        Tool.objects.filter(details__volts__gt=12, details__maker__name="Öl 🔧"),
        Tool.objects.filter(details__has_key="modes"),
        Tool.objects.filter(labels__slug="wood", bought__year=2020),
        Tool.objects.filter(rental__start=NOON.astimezone(UTC)),
        Tool.objects.filter(rental__length__gt=timedelta(days=365)),
        Tool.objects.filter(rental__booked_from="2001:db8::1"),
        Tool.objects.filter(rental__member__calls_after__gt=time(17, 30)),
    ]:
        names = sorted(tool.name for tool in tools)
        assert names, tools.query
        yield names
    yield f"{Tool.objects.aggregate(all=Sum('rate'))['all']:.2f}"
    yield Rental.objects.aggregate(all=Sum("length"))
    yield sorted(Member.objects.annotate(rentals=Count("rental")).values_list("user__username", "rentals"))
    yield Rental.objects.annotate(end=F("start") + F("length")).get(booked_from="192.0.2.7").end


def changes() -> Iterator[object]:
    cat = User.objects.create_user("cat")
    cat.groups.add(Group.objects.create(name="owners"))
    cat.user_permissions.add(Permission.objects.get(codename="add_tool"))
    member = Member.objects.create(user=cat, calls_after=time(9))
    saw = Tool.objects.create(name="Saw", rate=Decimal("4.50"), details={"teeth": 60})
    saw.labels.add(Label.objects.create(slug="sharp"))
    Rental.objects.create(member=member, tool=saw, start=NOON, length=timedelta(hours=3), booked_from="192.0.2.9")
    try:
        with transaction.atomic():
            Rental.objects.create(member=member, tool_id=DRILL, start=NOON)
    except IntegrityError:
        yield "the drill is taken"
    yield Tool.objects.filter(available=True).update(stock=F("stock") + 1)
    yield User.objects.get(username="bob").delete()[0]
    yield sorted(Rental.objects.values_list("member__user__username", "tool__name", "tool__stock", "length"))
