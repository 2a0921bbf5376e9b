"""Landing by PyTorch's merge bot."""
