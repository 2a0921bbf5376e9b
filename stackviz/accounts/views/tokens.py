"""Personal tokens for the API."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

from stackviz.accounts import access, credentials
from stackviz.accounts.access import Request
from stackviz.accounts.forms import TokenForm

_NEW_SECRET = "new_token"  # a session key, for the page after the redirect


@access.member
@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def tokens(request: Request) -> HttpResponse:
    form = TokenForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        # Django masks the CSRF token anew for each page, so it tells one drawn form from another.
        name, form_key = form.cleaned_data["name"], request.POST.get("csrfmiddlewaretoken", "")
        request.session[_NEW_SECRET] = credentials.new_token(request.person, name, form_key)
        return redirect("tokens")
    context = {
        "form": form,
        "secret": request.session.pop(_NEW_SECRET, None),
        "tokens": request.person.tokens.order_by("-pk"),
    }
    return render(request, "accounts/tokens.html", context, status=400 if form.errors else 200)


@access.member
@require_POST
def revoke(request: Request, id: int) -> HttpResponse:
    token = get_object_or_404(request.person.tokens, pk=id)
    token.delete()
    messages.success(request, f"Revoked {token.name}.")
    return redirect("tokens")
