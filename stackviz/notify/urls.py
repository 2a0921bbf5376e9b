from django.urls import path

from stackviz.notify.views import channel, inbox, settings, stack

urlpatterns = [
    path("-/inbox", inbox.inbox, name="inbox"),
    path("-/inbox/<int:id>", inbox.open_message, name="open-message"),
    path("-/inbox/<int:id>/read", inbox.mark_read, name="mark-read"),
    path("-/notifications", settings.page, name="notifications"),
    path("-/channels", settings.add_channel, name="add-channel"),
    path("-/channels/<int:id>", channel.change, name="change-channel"),
    path("-/channels/<int:id>/edit", channel.edit, name="edit-channel"),
    path("-/channels/<int:id>/delete", channel.delete, name="delete-channel"),
    path("-/channels/<int:id>/subscriptions", settings.add_subscription, name="add-subscription"),
    path("-/subscriptions/<int:id>", settings.change_subscription, name="change-subscription"),
    path("-/unsubscribe", channel.unsubscribe, name="unsubscribe"),
    path("<owner>/<repo>/stack/<int:id>/attention", stack.change, name="attention"),
]
