"""Tool worlds in which the request comes out in a conversation with a customer."""
