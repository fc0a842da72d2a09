"""`Bargaining-v0`: a buyer and a seller haggle over one price."""
