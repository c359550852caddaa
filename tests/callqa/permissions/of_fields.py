from callqa.fields.choosing import add_field
from tests.callqa.permissions.cases import SIGNED_IN, Case


def a_field(world):
    return [add_field("Queue", world.admin).pk]


CASES = {
    "fields:fields": Case({"admin"}),
    "fields:rename": Case({"admin"}, a_field, "post"),
    "fields:remove": Case({"admin"}, a_field, "post"),
    "reports:field_values": Case(SIGNED_IN - {"annotator"}),
}
