-- ntorch for every light in nlights. Beyond them it is black, or
-- ndark steps darker. Needs torch.
nlights=nlights or {}

function ntorch(...)
 ndarken(nlights,ndark,...)
end
