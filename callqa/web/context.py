from typing import Any

from django.conf import settings

from callqa.accounts.access import Request
from callqa.reviews.announcing import notices_of


def installation(request: Request) -> dict[str, Any]:
    return {
        "is_demo": settings.DEMO_MARKER.exists(),
        # A function, so that fragments, which have no navigation, do not pay for it.
        "unread_notices": lambda: notices_of(request.user).filter(is_read=False).count(),
    }
