"""Downloads have no address. Each is made on request, with the rights that the person has at that moment."""
