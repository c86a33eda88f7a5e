"""What only expectations need: integrability, null events, independence, laws and tail bounds."""
