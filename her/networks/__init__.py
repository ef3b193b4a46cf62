"""Networks, their inputs, and the policy that is saved and shipped."""
