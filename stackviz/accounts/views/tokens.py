"""Personal tokens for the API."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

from stackviz.accounts import access, credentials
from stackviz.accounts.access import Request


class TokenForm(forms.Form):
    name = forms.CharField(max_length=80)


@access.member
@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def tokens(request: Request) -> HttpResponse:
    form = TokenForm(request.POST if request.method == "POST" else None)
    secret = form.is_valid() and credentials.new_token(request.person, form.cleaned_data["name"])
    context = {"form": form, "secret": secret, "tokens": request.person.tokens.order_by("-pk")}
    return render(request, "accounts/tokens.html", context, status=400 if form.errors else 200)


@access.member
@require_POST
def revoke(request: Request, id: int) -> HttpResponse:
    token = get_object_or_404(request.person.tokens, pk=id)
    token.delete()
    messages.success(request, f"Revoked {token.name}.")
    return redirect("tokens")
