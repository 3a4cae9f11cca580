module attributes {tfl.schema_version = 3 : i32} {
  func.func @main(%arg0: tensor<1x5x3xf32>) -> tensor<1x5x2xf32> attributes {tf.entry_function = {inputs = "t0", outputs = "t24"}} {
    %0 = "tosa.const"() <{values = dense<[[0.273923367, -0.460426569, -0.918052971], [-0.966944754, 0.626540482, 0.825511157], [0.213271558, 0.458993107, 0.0872499794], [0.870144844, 0.631707131, -0.994522988]]> : tensor<4x3xf32>}> : () -> tensor<4x3xf32>
    %1 = "tosa.const"() <{values = dense<[[0.714808523, -0.932828843, 0.459310889], [-0.648688733, 0.726357818, 0.0829224437], [-0.400576204, -0.154625565, -0.943360686], [-0.751433432, 0.34124884, 0.294379026]]> : tensor<4x3xf32>}> : () -> tensor<4x3xf32>
    %2 = "tosa.const"() <{values = dense<[[0.23077023, -0.232644886, 0.994419872], [0.961670696, 0.371083975, 0.300918549], [0.376893461, -0.222157151, -7.298070e-01], [0.442976683, 0.0507086441, -0.379516244]]> : tensor<4x3xf32>}> : () -> tensor<4x3xf32>
    %3 = "tosa.const"() <{values = dense<[[-0.028329283, 0.778975665, 0.868087053], [-0.284409612, 0.143059656, -0.356261224], [0.188600063, -0.324177563, -2.167620e-01], [0.780548691, -0.545684814, 0.246374294]]> : tensor<4x3xf32>}> : () -> tensor<4x3xf32>
    %4 = "tosa.const"() <{values = dense<[[-0.83196932, 0.665288269], [0.574196637, -0.521261096], [0.75296849, -0.882863938], [-0.327765882, -0.699441075]]> : tensor<4x2xf32>}> : () -> tensor<4x2xf32>
    %5 = "tosa.const"() <{values = dense<[[-0.0993212684, 0.592648566], [-0.538715601, -0.89595741], [-0.190896317, -0.602973938], [-0.818493902, 0.160664767]]> : tensor<4x2xf32>}> : () -> tensor<4x2xf32>
    %6 = "tosa.const"() <{values = dense<[[-0.402607739, 0.34398976], [-0.600969136, 0.884226202], [-0.269779652, -0.789009451], [0.258216292, 0.854309082]]> : tensor<4x2xf32>}> : () -> tensor<4x2xf32>
    %7 = "tosa.const"() <{values = dense<[[-0.119245693, 0.909180998], [-2.08372629E-4, -0.149542749], [0.240426898, 9.901930e-01], [0.897887349, -0.0799097195]]> : tensor<4x2xf32>}> : () -> tensor<4x2xf32>
    %8 = "tosa.const"() <{values = dense<[0.51545769, -0.00515460921, 0.0586243197, 0.57157141]> : tensor<4xf32>}> : () -> tensor<4xf32>
    %9 = "tosa.const"() <{values = dense<[-0.170688301, 0.46896714, 0.422285765, 0.86411935]> : tensor<4xf32>}> : () -> tensor<4xf32>
    %10 = "tosa.const"() <{values = dense<[-0.770134747, 0.458030224, 0.854847848, 0.935852408]> : tensor<4xf32>}> : () -> tensor<4xf32>
    %11 = "tosa.const"() <{values = dense<[-0.970587372, 0.727280199, 0.962390065, 0.914420366]> : tensor<4xf32>}> : () -> tensor<4xf32>
    %12 = "tosa.const"() <{values = dense<[-7.024720e-01, 0.945257604, 0.779871106, 0.644747674]> : tensor<4xf32>}> : () -> tensor<4xf32>
    %13 = "tosa.const"() <{values = dense<[-0.0400241539, -0.53525418, 0.603761137, 0.847060322]> : tensor<4xf32>}> : () -> tensor<4xf32>
    %14 = "tosa.const"() <{values = dense<[-0.467739463, 0.0778688117, -0.114494339, 0.862034618]> : tensor<4xf32>}> : () -> tensor<4xf32>
    %15 = "tosa.const"() <{values = dense<[[-0.918978571, 0.464012384, 0.228746489, -0.943269252], [0.438439548, -0.968016564, 5.159020e-01, 0.0255174469]]> : tensor<2x4xf32>}> : () -> tensor<2x4xf32>
    %16 = "tosa.const"() <{values = dense<[0.858208418, -0.867834985]> : tensor<2xf32>}> : () -> tensor<2xf32>
    %17 = "tosa.const"() <{values = dense<6.000000e+00> : tensor<1x2xf32>}> : () -> tensor<1x2xf32>
    %18 = "tosa.const"() <{values = dense<7.000000e+00> : tensor<1x4xf32>}> : () -> tensor<1x4xf32>
    %19 = "tosa.const"() <{values = dense<[0.682634532, -8.666200e-01, -0.311380029, -0.139402539]> : tensor<4xf32>}> : () -> tensor<4xf32>
    %20 = "tosa.const"() <{values = dense<[0.932124137, 0.124463685, -0.482270807, -0.516648591]> : tensor<4xf32>}> : () -> tensor<4xf32>
    %21 = "tosa.const"() <{values = dense<[0.776236653, -0.548261166, -0.750890613, -0.423338473]> : tensor<4xf32>}> : () -> tensor<4xf32>
    %22 = "tosa.const"() <{values = dense<[0.172246128, 0.108181007, 0.619421541, 0.120951906]> : tensor<4xf32>}> : () -> tensor<4xf32>
    %23 = "tfl.unidirectional_sequence_lstm"(%arg0, %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, %19, %20, %21, %22) <{asymmetric_quantize_inputs = false, cell_clip = 6.000000e-01 : f32, diagonal_recurrent_tensors = false, fused_activation_function = "TANH", proj_clip = 5.000000e-01 : f32, time_major = false}> : (tensor<1x5x3xf32>, tensor<4x3xf32>, tensor<4x3xf32>, tensor<4x3xf32>, tensor<4x3xf32>, tensor<4x2xf32>, tensor<4x2xf32>, tensor<4x2xf32>, tensor<4x2xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<2x4xf32>, tensor<2xf32>, tensor<1x2xf32>, tensor<1x4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) -> tensor<1x5x2xf32>
    return %23 : tensor<1x5x2xf32>
  }
}
